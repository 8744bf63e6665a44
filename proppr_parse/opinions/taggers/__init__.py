"""Character taggers, whose view of the spans becomes facts for the rules."""
