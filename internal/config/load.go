package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// lookalikeSpaces come along when text is pasted from a web page. A network's name may really hold one, so they are kept.
const lookalikeSpaces = "\u00a0\u202f\u200b"

// Default returns the configuration in which nothing is set.
func Default() Config {
	cfg, _, err := Load(nil, "", Known{})
	if err != nil {
		panic("config: invalid default: " + err.Error())
	}
	return cfg
}

// Load reads the settings in environ, which has the form of os.Environ, and in envFile unless that is "".
// Only a missing envFile gives an error that is fs.ErrNotExist. Notices are things to tell the user that stop
// nothing. Errors and notices are one line each and hold no secret.
func Load(environ []string, envFile string, known Known) (cfg Config, notices []string, err error) {
	d := newDraft(known)
	c := d.catalog()
	v, notices, err := gather(environ, envFile, c)
	if err != nil {
		return Config{}, nil, err
	}
	d.notices = notices
	if err := d.checkNames(v, c); err != nil {
		return Config{}, nil, err
	}
	if err := d.apply(c, v, environ, metricsSignal); err != nil {
		return Config{}, nil, err
	}
	if err := d.reconcile(); err != nil {
		return Config{}, nil, err
	}
	d.Events.OTLP, err = otlpForEvents(v, environ)
	if err != nil {
		return Config{}, nil, err
	}
	if d.OTLP.URL == "" && d.Events.OTLP.URL != "" {
		if err := d.noteGivenForEvents(v, environ); err != nil {
			return Config{}, nil, err
		}
	}
	return d.Config, d.notices, nil
}

// noteGivenForEvents records the standard variables that apply when OTLP carries events alone.
func (d *draft) noteGivenForEvents(v values, environ []string) error {
	events := newDraft(Known{})
	err := events.apply(events.otlpSection().settings, v, environ, eventsSignal)
	maps.Copy(d.Given, events.Given)
	return err
}

func newDraft(known Known) *draft {
	return &draft{Config: Config{Given: map[string]Given{}}, known: known, given: map[string]bool{}, adoptedFrom: map[string]string{}}
}

// apply gives each setting its value: the user's, else that of an OTLP signal's standard variable, else the default.
func (d *draft) apply(settings []setting, v values, environ []string, s signal) error {
	v = maps.Clone(v)
	if err := d.adoptStandardVariables(v, environ, s); err != nil {
		return err
	}
	for _, setting := range settings {
		value, given := v[setting.name]
		d.given[setting.name] = given
		if given {
			d.Given[setting.name] = Given{Secret(value), d.nameOf(setting.name)}
		} else {
			value = setting.fallback
		}
		if err := setting.apply(value); err != nil {
			return fmt.Errorf("%s %w", d.nameOf(setting.name), err)
		}
		if setting.kind.credential == nil && strings.ContainsAny(strings.TrimSpace(value), lookalikeSpaces) {
			d.notices = append(d.notices, prefix+setting.name+" holds a no-break or zero-width space, which does not match an ordinary one")
		}
	}
	return nil
}

// RequireKey returns an error unless there is an API key or a place to read one from.
func (c Config) RequireKey() error {
	if c.Meraki.APIKey == "" && c.Meraki.APIKeySecret == "" {
		return fmt.Errorf("no Meraki API key: set %[1]sMERAKI__API_KEY, or %[1]sMERAKI__API_KEY_SECRET if it is stored in AWS", prefix)
	}
	return nil
}

// ReceiverURLs returns where series are sent.
func (c Config) ReceiverURLs() []Secret {
	return slices.DeleteFunc([]Secret{c.RemoteWrite.URL, c.OTLP.URL}, func(u Secret) bool { return u == "" })
}

// HasReceiver reports whether there is somewhere to send series.
func (c Config) HasReceiver() bool { return len(c.ReceiverURLs()) > 0 }

// RequireReceiver returns an error unless there is somewhere to send series.
func (c Config) RequireReceiver() error {
	if !c.HasReceiver() {
		return fmt.Errorf("no receiver: set %[1]sREMOTE_WRITE__URL to a Prometheus remote-write endpoint, or %[1]sOTLP__ENDPOINT", prefix)
	}
	return nil
}

type catalog []setting

func (d *draft) catalog() catalog {
	var c catalog
	for _, s := range d.sections() {
		c = append(c, s.settings...)
	}
	return c
}

func (c catalog) find(name string) (setting, bool) {
	if i := slices.IndexFunc(c, func(s setting) bool { return s.name == name }); i >= 0 {
		return c[i], true
	}
	return setting{}, false
}

func (c catalog) names() []string {
	names := make([]string, len(c))
	for i, s := range c {
		names[i] = s.name
	}
	return names
}

func (s setting) apply(value string) error {
	if value == "" {
		return nil
	}
	// This finds invalid bytes, and also the mark that a decoder leaves in their place.
	if strings.ContainsRune(value, utf8.RuneError) {
		return errors.New("is not valid UTF-8: save or type it in that encoding")
	}
	if s.kind.spaced {
		return s.kind.set(strings.Trim(value, "\r\n"))
	}
	return s.kind.set(strings.TrimSpace(value))
}

func (d *draft) checkNames(v values, c catalog) error {
	for _, name := range slices.Sorted(maps.Keys(v)) {
		if _, ok := c.find(name); ok {
			continue
		}
		stem := strings.TrimSuffix(name, fileSuffix)
		reason, ok := whyIgnored(stem)
		if !ok {
			meant := Nearest(stem, append(c.names(), bundleName)) + name[len(stem):]
			return fmt.Errorf("%s is not a setting; did you mean %s%s?", fullName(name), prefix, meant)
		}
		d.notices = append(d.notices, fullName(name)+" has no effect: "+reason)
	}
	return nil
}

// fullName spells out a name that came from the user, escaped as by quote.
func fullName(name string) string {
	return prefix + strings.ReplaceAll(quote(name), `"`, "")
}
