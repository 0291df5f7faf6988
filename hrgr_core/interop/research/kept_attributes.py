"""The only attributes that a research copy keeps: numbers and coded terms, never free text."""

_PIXELS = """
    SpecificCharacterSet Rows Columns NumberOfFrames SamplesPerPixel PlanarConfiguration
    PhotometricInterpretation BitsAllocated BitsStored HighBit PixelRepresentation
    PixelData FloatPixelData DoubleFloatPixelData PixelPaddingValue PixelPaddingRangeLimit
    RedPaletteColorLookupTableDescriptor RedPaletteColorLookupTableData
    GreenPaletteColorLookupTableDescriptor GreenPaletteColorLookupTableData
    BluePaletteColorLookupTableDescriptor BluePaletteColorLookupTableData
    SegmentedRedPaletteColorLookupTableData SegmentedGreenPaletteColorLookupTableData
    SegmentedBluePaletteColorLookupTableData
    LossyImageCompression LossyImageCompressionRatio LossyImageCompressionMethod BurnedInAnnotation
"""
_DISPLAY = """
    RescaleSlope RescaleIntercept RescaleType ModalityLUTType LUTDescriptor LUTData
    WindowCenter WindowWidth VOILUTFunction PresentationLUTShape PresentationIntentType
    PixelIntensityRelationship PixelIntensityRelationshipSign
    ShutterShape ShutterLeftVerticalEdge ShutterRightVerticalEdge ShutterUpperHorizontalEdge
    ShutterLowerHorizontalEdge CenterOfCircularShutter RadiusOfCircularShutter
    VerticesOfThePolygonalShutter
"""
_GEOMETRY = """
    PixelSpacing ImagerPixelSpacing NominalScannedPixelSpacing PixelSpacingCalibrationType
    PixelAspectRatio PatientOrientation ViewPosition Laterality ImageLaterality
    CollimatorShape CollimatorLeftVerticalEdge CollimatorRightVerticalEdge
    CollimatorUpperHorizontalEdge CollimatorLowerHorizontalEdge CenterOfCircularCollimator
    RadiusOfCircularCollimator VerticesOfThePolygonalCollimator
    DistanceSourceToDetector DistanceSourceToPatient EstimatedRadiographicMagnificationFactor
"""
_TECHNIQUE = """
    Modality BodyPartExamined OrganExposed ConversionType DetectorType PositionerType Grid
    KVP Exposure ExposureInuAs ExposureTime XRayTubeCurrent ExposureIndex DeviationIndex
"""

KEPT = frozenset((_PIXELS + _DISPLAY + _GEOMETRY + _TECHNIQUE).split())
KEPT_SEQUENCES = frozenset(
    {
        "ModalityLUTSequence",
        "VOILUTSequence",
        "SharedFunctionalGroupsSequence",
        "PerFrameFunctionalGroupsSequence",
        "PixelMeasuresSequence",
        "PixelValueTransformationSequence",
        "FrameVOILUTSequence",
    }
)
"""Their items keep only what is listed here too."""
