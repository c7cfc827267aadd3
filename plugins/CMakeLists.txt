# One shared library for each folder.
