# Kept by hand.
stores = {} # one entry for each store
