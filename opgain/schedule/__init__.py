"""Static schedules of formula programs, and the devices that run them."""
