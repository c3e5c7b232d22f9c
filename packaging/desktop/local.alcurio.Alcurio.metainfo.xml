<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>local.alcurio.Alcurio</id>
  <name>Alcurio</name>
  <summary>See, steer and compare active learning on speech emotion</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      Alcurio shows how an active learner chooses what to ask next, and puts that choice to work on
      recordings of speech.
    </p>
    <ul>
      <li>Step through a run, and see why each item was asked for</li>
      <li>Label a few recordings by ear, and get predictions for the rest</li>
      <li>Compare strategies over repeats, with intervals</li>
      <li>Rank items by arousal or valence from pairs</li>
    </ul>
  </description>
  <launchable type="desktop-id">alcurio.desktop</launchable>
  <provides>
    <binary>alcurio</binary>
    <mediatype>application/x-alcurio</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
