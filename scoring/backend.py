"""Keras and TensorFlow, with their environment set first. Everything else imports them from here."""

import os

os.environ.setdefault("KERAS_BACKEND", "tensorflow")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")  # or it logs an error on every machine without a GPU
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")

import keras
import tensorflow as tf
from keras import layers, ops

__all__ = ["keras", "layers", "ops", "tf"]
