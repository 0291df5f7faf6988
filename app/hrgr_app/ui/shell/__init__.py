"""The application and its main window, which build the other parts and join them."""
