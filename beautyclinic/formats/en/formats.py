DATE_FORMAT = "j M Y"
DATETIME_FORMAT = "j M Y, H:i"
# Day-first and month-first dates cannot be told apart, so neither is accepted in figures.
DATE_INPUT_FORMATS = ["%Y-%m-%d", "%d %b %Y", "%d %B %Y"]
