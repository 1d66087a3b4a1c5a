import io

import numpy as np
from pydicom import Dataset, FileMetaDataset, uid
from pydicom.encaps import encapsulate

from tests import factories


def dicom_file(image=None, syntax=uid.JPEGBaseline8Bit, **tags):
    image = image or factories.astronaut()
    data = Dataset()
    data.file_meta = FileMetaDataset()
    data.file_meta.TransferSyntaxUID = syntax
    data.SOPClassUID, data.SOPInstanceUID = uid.VLPhotographicImageStorage, uid.generate_uid()
    data.SpecificCharacterSet = "ISO_IR 192"
    data.Columns, data.Rows = image.size
    data.SamplesPerPixel, data.PlanarConfiguration, data.PixelRepresentation = 3, 0, 0
    data.BitsAllocated, data.BitsStored, data.HighBit = 8, 8, 7
    compressed = syntax.is_compressed
    data.PhotometricInterpretation = "YBR_FULL_422" if compressed else "RGB"
    data.PixelData = encapsulate([factories.saved(image)]) if compressed else np.asarray(image).tobytes()
    for name, value in tags.items():
        setattr(data, name, value)
    data.save_as(buffer := io.BytesIO(), enforce_file_format=True)
    return buffer.getvalue()
