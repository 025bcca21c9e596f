"""`python -m clustersim` runs the program, also where pip's folder of scripts is not on the PATH."""

from _clustersim_program import main

if __name__ == "__main__":
    main()
