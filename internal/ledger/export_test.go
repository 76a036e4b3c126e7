package ledger

// StoredAsJSON has a value of each of this package's types that state holds as JSON.
var StoredAsJSON = map[string]any{"manifest": manifest{}, "record": optionalFields{}}
