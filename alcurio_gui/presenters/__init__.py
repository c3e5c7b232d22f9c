"""What each workspace shows, worked out without Qt: steps, maps, sentences and pages."""
