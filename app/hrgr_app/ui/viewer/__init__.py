"""The image viewer. It shows decoded images, and knows nothing of the database or the report.

`StudyViewer` holds a `ViewerPanel` with two toolbars and a `Comparison`. That has a `ViewportGrid`
for the open study and one for a prior. Each `Viewport` shows one image on a `Canvas`, whose window
and zoom are a `ViewState`. `ui.reading.viewer_controllers` connects it to the open study.
"""
