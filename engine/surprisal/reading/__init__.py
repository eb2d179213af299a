"""Reading times: the measures for each word of a table, and how well they predict its times."""
