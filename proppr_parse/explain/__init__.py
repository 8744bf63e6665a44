"""Why a parser chose an arc."""
