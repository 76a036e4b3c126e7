package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const (
	bundleName = "SETTINGS"
	fileSuffix = "_FILE"
)

// values holds settings as the user gave them, by upper-case name without the prefix. None is blank.
type values map[string]string

func (v values) put(name, value string) {
	if strings.TrimSpace(value) != "" {
		v[name] = value
	}
}

// withPrefix picks the variables that have a prefix out of NAME=value entries. Of two with one name, the later wins.
func withPrefix(environ []string, prefix string) values {
	v := values{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		if name, ok := strings.CutPrefix(strings.ToUpper(name), prefix); ok {
			v.put(name, value)
		}
	}
	return v
}

// readFiles replaces each NAME_FILE of a real setting by NAME, unless that is set too.
func (v values) readFiles(c catalog) error {
	for _, name := range append(c.names(), bundleName) {
		path, ok := v[name+fileSuffix]
		delete(v, name+fileSuffix)
		if !ok || v[name] != "" {
			continue
		}
		content, err := fileContent(path)
		if err != nil {
			return fmt.Errorf("%s%s%s %w", prefix, name, fileSuffix, err)
		}
		v.put(name, content)
	}
	return nil
}

// fileContent reads the file that a variable names.
func fileContent(path string) (string, error) {
	content, err := readText(strings.TrimSpace(path))
	if err != nil {
		// Not wrapped: callers take fs.ErrNotExist to mean that there is no .env file, and carry on.
		return "", fmt.Errorf("names a file that cannot be used: %s", err.Error())
	}
	return strings.TrimSpace(content), nil
}

var sectionedName = regexp.MustCompile(`^[A-Z_]+__[A-Z0-9_]+$`)

// unbundle reads NAME=value;NAME=value. Errors point at an entry by its position, since a stray piece may be
// part of a password.
func unbundle(bundle string, c catalog) (values, error) {
	v := values{}
	for i, entry := range strings.FieldsFunc(bundle, func(r rune) bool { return r == ';' || r == '\n' }) {
		if strings.TrimSpace(entry) == "" {
			continue
		}
		name, value, ok := strings.Cut(entry, "=")
		name = strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(name)), prefix)
		if !ok {
			return nil, fmt.Errorf("%s%s: entry %d is not NAME=value", prefix, bundleName, i+1)
		}
		_, isFile := c.find(strings.TrimSuffix(name, fileSuffix))
		if !isFile && !sectionedName.MatchString(name) {
			if _, known := whyIgnored(name); !known {
				return nil, fmt.Errorf("%s%s: entry %d is not a setting; did you mean %s?", prefix, bundleName, i+1, Nearest(name, c.names()))
			}
		}
		value = strings.TrimSpace(value)
		if isCredential(name, value, c) {
			return nil, fmt.Errorf("%s%s is not private, so it cannot hold the credential in %s: %s", prefix, bundleName, name, saferPlace(name, c))
		}
		v.put(name, value)
	}
	return v, v.readFiles(c)
}

// isCredential covers the settings that have no effect too: their secrets may still be in use elsewhere.
func isCredential(name, value string, c catalog) bool {
	if value == "" {
		return false
	}
	s, isSetting := c.find(name)
	if !isSetting {
		return slices.Contains(ignoredCredentials, name) || hasUserinfo(value)
	}
	return s.kind.credential != nil && s.kind.credential(value)
}

func saferPlace(name string, c catalog) string {
	if _, noEffect := whyIgnored(name); noEffect {
		return "leave it out, as it has no effect"
	}
	if name == "REMOTE_WRITE__URL" {
		return "use REMOTE_WRITE__USERNAME and REMOTE_WRITE__PASSWORD_SECRET"
	}
	if name == "OTLP__ENDPOINT" {
		return "put an Authorization header in OTLP__HEADERS_SECRET"
	}
	if _, ok := c.find(name + "_SECRET"); ok {
		return "store it in AWS and set " + name + "_SECRET"
	}
	return "set it as a variable of its own"
}

// variableReference covers all that python-dotenv would expand.
var variableReference = regexp.MustCompile(`\$\{[^}]*\}`)

// gather merges the sources of settings: the environment, then the .env file, then NAME_FILE, then the bundle.
func gather(environ []string, envFile string, c catalog) (v values, notices []string, err error) {
	v = withPrefix(environ, prefix)
	maps.DeleteFunc(v, setByKubernetes)
	if envFile != "" {
		fromFile, err := readEnvFile(envFile)
		if err != nil {
			return nil, nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(fromFile)) {
			if v[name] != "" {
				continue
			}
			v[name] = fromFile[name]
			if variableReference.MatchString(v[name]) {
				notices = append(notices, fullName(name)+" is used as written: ${...} is not expanded in a .env file, though python-dotenv and a shell would expand it")
			}
		}
	}
	if err := v.readFiles(c); err != nil {
		return nil, nil, err
	}
	merged, err := unbundle(v[bundleName], c)
	if err != nil {
		return nil, nil, err
	}
	delete(v, bundleName)
	maps.Copy(merged, v)
	return merged, notices, nil
}
