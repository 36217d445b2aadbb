"""What a cluster's objects say about who may do what. Pure: the CLI lists the objects, with the admin's own rights."""
