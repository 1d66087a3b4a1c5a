import getpass
import os
import sys

from beautyclinic.errors import Refused

VARIABLE = "BEAUTYCLINIC_BACKUP_PASSPHRASE"


def passphrase(twice: bool = False) -> str:
    if given := os.environ.get(VARIABLE):
        return given
    if not sys.stdin.isatty():
        raise Refused(f"Put the backup's passphrase in {VARIABLE}, or run this in a terminal to type it.")
    typed = getpass.getpass("Passphrase: ")
    if twice and getpass.getpass("Once more: ") != typed:
        raise Refused("The two passphrases differ.")
    return typed
