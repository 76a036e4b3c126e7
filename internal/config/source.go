package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// fileSuffix turns a setting's name into that of a file which holds its value.
const fileSuffix = "_FILE"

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
		if rest, ok := strings.CutPrefix(strings.ToUpper(name), prefix); ok {
			v.put(rest, value)
		}
	}
	return v
}

// readFiles replaces each NAME_FILE of a real setting by NAME, unless that is set too.
func (v values) readFiles(settings catalog) error {
	for _, name := range append(settings.names(), bundleName) {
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
		// The error is not wrapped, because callers take fs.ErrNotExist to mean that there is no .env file, and carry on.
		return "", fmt.Errorf("names a file that cannot be used: %s", err.Error())
	}
	return strings.TrimSpace(content), nil
}

// variableReference covers all that python-dotenv would expand.
var variableReference = regexp.MustCompile(`\$\{[^}]*\}`)

// gather merges the sources of settings. The environment wins, then the .env file, then NAME_FILE, then the bundle.
func gather(environ []string, envFile string, settings catalog) (merged values, notices []string, err error) {
	given := withPrefix(environ, prefix)
	maps.DeleteFunc(given, setByKubernetes)
	if envFile != "" {
		notices, err = given.addEnvFile(envFile)
		if err != nil {
			return nil, nil, err
		}
	}
	if err := given.readFiles(settings); err != nil {
		return nil, nil, err
	}
	merged, err = unbundle(given[bundleName], settings)
	if err != nil {
		return nil, nil, err
	}
	delete(given, bundleName)
	maps.Copy(merged, given)
	return merged, notices, nil
}

// addEnvFile adds those of a file's settings that are not set yet.
func (v values) addEnvFile(path string) (notices []string, err error) {
	fromFile, err := readEnvFile(path)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(fromFile)) {
		if v[name] != "" {
			continue
		}
		v[name] = fromFile[name]
		if variableReference.MatchString(v[name]) {
			notices = append(notices, fullName(name)+" is used as written: ${...} is not expanded in a .env file, "+
				"though python-dotenv and a shell would expand it")
		}
	}
	return notices, nil
}
