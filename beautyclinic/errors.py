from scoring.bundle import BundleError
from scoring.weights import WeightsError
from training.errors import DataError


class Refused(Exception):
    """A request that cannot be carried out. The message is for the user, and names the cause."""


# Errors whose message is written for the user, and which trying again would not cure.
EXPLAINED = (Refused, DataError, WeightsError, BundleError)
