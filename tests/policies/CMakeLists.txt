brickprof_add_folders(.)
