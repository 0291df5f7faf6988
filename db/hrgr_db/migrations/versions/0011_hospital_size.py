"""Indexes for filtering and searching many studies."""

from alembic import op

revision = "0011"
down_revision = "0010"

# A tsvector holds no word past 2 kB and no text past 1 MB, so words are cut, and a longer text gets
# a word in capitals, which no term has.
_SEARCH_WORDS = """
CREATE FUNCTION report_search_words(terms text) RETURNS tsvector
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$ BEGIN
    IF octet_length(terms) > 200000 THEN RETURN array_to_tsvector(ARRAY['ANY']); END IF;
    RETURN array_to_tsvector(ARRAY(
        SELECT left(term, 40) FROM unnest(string_to_array(terms, ' ')) term WHERE term <> ''
    ));
END $$
"""


def upgrade() -> None:
    signer = ["signer_id", "study_id"]
    op.create_index("ix_signed_reports_signer_id_study_id", "signed_reports", signer)
    if op.get_context().dialect.name == "sqlite":
        listed = ["status", "id", "urgent", "abnormality", "performed_on", "received_at"]
        op.create_index("ix_studies_worklist", "studies", [*listed, "search_text"])
    else:
        op.execute(_SEARCH_WORDS)
        # Stored, since the planner scans for a very common word, and would compute it for each row.
        op.execute(
            "ALTER TABLE report_search "
            "ADD words tsvector GENERATED ALWAYS AS (report_search_words(terms)) STORED"
        )
        op.execute("CREATE INDEX report_search_by_word ON report_search USING gin (words)")
