"""The reading page: the controllers that take a study from opening to signature."""
