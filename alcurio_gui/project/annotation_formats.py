"""The annotation formats that answers can be exported in, by name."""

FORMATS = {
    "textgrid": "Praat TextGrids",
    "eaf": "ELAN files",
    "audacity": "Audacity labels",
    "audformat": "an audformat database",
}
