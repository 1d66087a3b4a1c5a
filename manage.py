#!/usr/bin/env python
from beautyclinic.cli import main

if __name__ == "__main__":
    main()
