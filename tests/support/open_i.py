"""A report in the form that Open-i gives."""

PICTURE = "CXR7_IM-0001-1001.png"


def report_xml():
    return """<?xml version="1.0" encoding="utf-8"?>
<eCitation>
  <uId id="CXR7"/>
  <MedlineCitation><Article><Abstract>
    <AbstractText Label="COMPARISON"/>
    <AbstractText Label="INDICATION">Cough</AbstractText>
    <AbstractText Label="FINDINGS">Effusion &lt; 1 cm, 37°.</AbstractText>
    <AbstractText Label="IMPRESSION">Effusion.</AbstractText>
  </Abstract></Article></MedlineCitation>
  <MeSH><major>Pleural Effusion/left</major><automatic>Pneumothorax</automatic></MeSH>
  <parentImage id="CXR7_IM-0001-1001"/>
</eCitation>
"""
