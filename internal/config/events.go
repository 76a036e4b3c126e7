package config

// Events says where event records go, and what they may hold.
type Events struct {
	Stdout bool
	OTLP   OTLP   // its URL is the whole one for logs
	File   string // set by `demo --events`

	ClientIdentities bool
	ChangeValues     bool
	MaxPerTick       int
}

// On reports whether events have somewhere to go. Otherwise none is made or stored.
func (e Events) On() bool { return e.Stdout || e.OTLP.URL != "" || e.File != "" }

func (d *draft) eventsSection() section {
	e := &d.Events
	const intro = "[Events](outputs.md#events) go to standard output, to the OTLP receiver unless `OTLP__SIGNALS` leaves them out, " +
		"or to both."
	return section{"Events", intro, []setting{
		{"EVENTS__STDOUT", "false", boolean(&e.Stdout),
			"Write events to standard output as JSON lines. In Lambda that is the function's log."},
		{"EVENTS__CLIENT_IDENTITIES", "false", boolean(&e.ClientIdentities),
			"Let events hold clients' names and addresses, and what they fetched."},
		{"EVENTS__CHANGE_VALUES", "false", boolean(&e.ChangeValues),
			"Let events hold the old and new values of a change. **They can be secrets**, such as a pre-shared key."},
		{"EVENTS__MAX_PER_TICK", "5000", integer(&e.MaxPerTick, 1, 20_000),
			"The most events that one source gives in a tick. The rest are counted."},
	}}
}
