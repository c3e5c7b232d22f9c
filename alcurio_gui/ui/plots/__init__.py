"""Views that draw a state. Each can be shown in a window or exported as a figure."""
