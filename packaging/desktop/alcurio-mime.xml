<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-alcurio">
    <comment>Alcurio project</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="alcurio"/>
    <glob pattern="*.alcurio"/>
    <magic priority="60">
      <match type="string" offset="0" value="SQLite format 3">
        <!-- SQLite's application id -->
        <match type="string" offset="68" value="Alcu"/>
      </match>
    </magic>
  </mime-type>
</mime-info>
