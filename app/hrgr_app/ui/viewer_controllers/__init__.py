"""The controllers that connect the viewer to the open study, its priors, its draft and its report.

They depend on `ui.viewer`, `ui.reading` and `ui.editor`, none of which knows of them.
`assembly.ViewerControllers` builds them all.
"""
