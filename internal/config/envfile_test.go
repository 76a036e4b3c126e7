package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), ".env")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

const passwordIs = prefix + "REMOTE_WRITE__PASSWORD="

var envFiles = []struct{ name, content, password string }{
	{"no final newline", passwordIs + "abc", "abc"},
	{"byte-order mark and CRLF", "\ufeff" + passwordIs + "abc\r\n", "abc"},
	{"CR", "# note\r" + passwordIs + "abc\r", "abc"},
	{"UTF-16", "\xff\xfe" + strings.Join(strings.Split(passwordIs+"abc\r\n", ""), "\x00") + "\x00", "abc"},
	{"export, spaces and case", "  export meraki_exporter_remote_write__password = abc \n", "abc"},
	{"dollar", passwordIs + `pa$WORD$$1\$(x)`, `pa$WORD$$1\$(x)`},
	{"dollar in double quotes", passwordIs + `"pa$WORD\\$X"`, `pa$WORD\$X`},
	{"escaped quote at the end", passwordIs + `"abc\""`, `abc"`},
	{"escaped quotes at both ends", passwordIs + `"\"abc\"" # "note"`, `"abc"`},
	{"escaped backslash at the end", passwordIs + `"abc\\"` + "\nB=\"c\"", `abc\`},
	{"escaped backslash before a letter", passwordIs + `"a\\nb\'"`, `a\nb'`},
	{"backslash that escapes nothing", passwordIs + `"a\d\ b"`, `a\d\ b`},
	{"the other quote at both ends", passwordIs + `'"abc"'`, `"abc"`},
	{"quotes in an unquoted value", passwordIs + `a'b\\"`, `a'b\\"`},
	{"hash in quotes, and right after them", passwordIs + `"a #b"#note`, "a #b"},
	{"comment after a no-break space", passwordIs + "abc\u00a0# note", "abc"},
	{"quoted name", "'" + prefix + "REMOTE_WRITE__PASSWORD'=abc", "abc"},
	{"the later one wins when it is empty", passwordIs + "old\n" + passwordIs, ""},
	{"another program's name and escapes", `my-dir='C:\\it\'s'` + "\n" + passwordIs + "abc", "abc"},
	{"single quotes", passwordIs + `' a\n #b' # note`, ` a\n #b`},
	{"hash in a value", passwordIs + "#a#b", "#a#b"},
	{"hash in a comment", passwordIs + "abc # it's rack #4", "abc"},
	{"comment after nothing", passwordIs + "  # optional", ""},
	{"Latin-1 comment", "# caf\xe9\n" + passwordIs + "abc # caf\xe9", "abc"},
	{"the later one wins", passwordIs + "old\n" + strings.ToLower(passwordIs) + "new", "new"},
	{"another program's long value", "PEM=\"a\n" + passwordIs + "no\nb\"\n" + passwordIs + "abc", "abc"},
}

func TestEnvFile(t *testing.T) {
	for _, tc := range envFiles {
		t.Run(tc.name, func(t *testing.T) {
			cfg, notices := mustLoad(t, env("REMOTE_WRITE__USERNAME=u"), write(t, tc.content))
			if got := cfg.RemoteWrite.Password.Reveal(); got != tc.password || len(notices) > 0 {
				t.Errorf("got %q, want %q; notices %q", got, tc.password, notices)
			}
		})
	}
}

func TestEnvFileSaysThatItExpandsNothing(t *testing.T) {
	for _, reference := range []string{"${A}", "${A:-b}", "${}", "${a.b}"} {
		cfg, notices := mustLoad(t, nil, write(t, "A=b\n"+prefix+"REMOTE_WRITE__TENANT="+reference))
		if cfg.RemoteWrite.Tenant != reference || len(notices) != 1 {
			t.Errorf("got %q, notices %q", cfg.RemoteWrite.Tenant, notices)
		}
	}
}

func TestBadEnvFile(t *testing.T) {
	for _, tc := range []struct{ content, want string }{
		{"A=b\n\n" + passwordIs + "'hunter2\nC=d\n", "line 3"},
		{passwordIs + `"hunter2\"`, "line 1: the quote is not closed"},
		{passwordIs + `"hunter2"B=c`, "line 1: text follows the closing quote"},
		{passwordIs + `'hunter2''s'`, "line 1: text follows the closing quote"},
		{"A='b\nc'\n" + passwordIs + `'hunter2\\x'`, "line 3: " + prefix + "REMOTE_WRITE__PASSWORD is ambiguous: in single quotes"},
		{passwordIs + `'hunter2\'s'`, "is ambiguous: in single quotes"},
		{passwordIs + `"hunter2\$x"`, "is ambiguous: in double quotes"},
		{prefix + "REMOTE_WRITE__PASSWORD: hunter2", "line 1: expected NAME=value"},
		{"stray-text\n" + passwordIs + hidden, "line 1"},
		{"A=b\n" + hidden, "line 2"},
		{passwordIs + "hunter2\xe9", "PASSWORD is not valid UTF-8"},
		{"A\x00=\x00", "UTF-8"},
		{strings.Repeat("#", maxFileKiB<<10+1), "256 KiB"},
	} {
		_, _, err := Load(nil, write(t, tc.content), Known{})
		checkMessage(t, err, tc.want)
	}
}

func TestOnlyAMissingEnvFileIsErrNotExist(t *testing.T) {
	missing := filepath.Join(t.TempDir(), hidden)
	if _, _, err := Load(nil, missing, Known{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("missing .env: %v", err)
	}
	_, _, err := Load([]string{prefix + "MERAKI__API_KEY_FILE=" + missing}, "", Known{})
	checkMessage(t, err, "MERAKI__API_KEY_FILE")
	if errors.Is(err, fs.ErrNotExist) {
		t.Error("a missing key file looks like a missing .env")
	}
}

func TestPrecedence(t *testing.T) {
	const job = "REMOTE_WRITE__JOB"
	bundle := prefix + "SETTINGS=" + job + "=bundle"
	file := prefix + job + "_FILE=" + write(t, "\ufeff file\r\n")
	dotenv := write(t, prefix+job+"=dotenv")
	for _, tc := range []struct {
		environ       []string
		envFile, want string
	}{
		{[]string{bundle, file, prefix + job + "=environment"}, dotenv, "environment"},
		{[]string{bundle, file, prefix + job + "= "}, dotenv, "dotenv"},
		{[]string{bundle, file}, "", "file"},
		{[]string{bundle}, "", "bundle"},
	} {
		if cfg, _ := mustLoad(t, tc.environ, tc.envFile); cfg.RemoteWrite.JobLabel != tc.want {
			t.Errorf("got %q, want %q", cfg.RemoteWrite.JobLabel, tc.want)
		}
	}
}
