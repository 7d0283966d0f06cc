"""Network science on a network's layers. Users call it through ``Network``'s methods."""
