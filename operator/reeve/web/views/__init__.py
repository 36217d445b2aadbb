"""Pure functions that work out what a page shows, such as a timeline's bars or a form's fields."""
