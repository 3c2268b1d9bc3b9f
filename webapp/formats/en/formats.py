"""Dates that read the same in every country."""

DATE_FORMAT = "j M Y"
DATETIME_FORMAT = "j M Y, H:i T"
DATE_INPUT_FORMATS = ["%Y-%m-%d"]
