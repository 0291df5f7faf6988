"""The widgets, theme, commands and notices that every part of the window may use."""
