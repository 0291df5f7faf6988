"""Rule-based processing of report text: sections, sentences, and the findings that they mention.

The findings are defined in resources/hrgr_resources/lexicons/findings.toml, which `findings` loads.
A report goes through these modules in order:

sections     splits it at its headings
language     splits sentences and tokenises them (`english`, `chinese`; listed in `languages`)
lexicon      maps a sentence's phrases to concepts and cues, which all languages share
clauses      splits those into clauses and list items
scope        decides which items each negation or uncertainty cue covers
statements   gives each item its assertion: present, absent or uncertain (`devices` helps)
mentions     finds the findings that the statements mention
labeller     combines the mentions into one label a finding
"""
