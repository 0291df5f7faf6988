"""The only importer of pydicom: no Dataset leaves this package."""
