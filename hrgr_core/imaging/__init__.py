"""Loading image files into pixels and headers, for the screen and for the model.

`reading.read_image` gives a `Radiograph`. `display` turns that into greys for the screen, and
`model_input` into the square that the model is fed.
"""
