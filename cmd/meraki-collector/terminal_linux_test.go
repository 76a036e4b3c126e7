package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/go-json-experiment/json"
	"golang.org/x/sys/unix"

	"meraki-collector/internal/fixture"
)

// hostileName sets the title, clears the screen by ESC and by the C1 CSI, overwrites its line, turns
// the text around, and hides it in a colour that we use too.
const hostileName = "Café\x1b]0;owned\a\x1b[2J\u009b2J\r\b\x7f\u202e\u2066\U000e0041\x1b[31mend"

// ourSequences are the colours around a word or a line, and the erasing of the progress line.
var ourSequences = regexp.MustCompile("\x1b\\[(?:[12]|3[123])m([^\x1b]*)\x1b\\[0m|\r\x1b\\[K")

// openTerminal returns a pseudo-terminal, and a function that closes it and returns what it was sent.
func openTerminal(t *testing.T) (device *os.File, screen func() string) {
	controller, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { controller.Close() })
	if err := unix.IoctlSetPointerInt(int(controller.Fd()), unix.TIOCSPTLCK, 0); err != nil {
		t.Fatal(err)
	}
	number, err := unix.IoctlGetInt(int(controller.Fd()), unix.TIOCGPTN)
	if err != nil {
		t.Fatal(err)
	}
	device, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	received := make(chan []byte, 1)
	go func() {
		text, _ := io.ReadAll(controller) // it ends with an error when the device is closed
		received <- text
	}()
	return device, func() string {
		device.Close()
		return strings.ReplaceAll(string(<-received), "\r\n", "\n")
	}
}

// onTerminal runs a command line with both outputs on a terminal, whose path stands in for $TTY.
func (w *world) onTerminal(line string) string {
	device, screen := openTerminal(w.t)
	root := newRoot()
	root.SetArgs(strings.Fields(strings.NewReplacer("$URL", w.url, "$TTY", device.Name()).Replace(line)))
	root.SetOut(device)
	root.SetErr(device)
	execute(w.t.Context(), root)
	return screen()
}

// newHostileWorld has hostileName as the organization's name, and in the errors of one group and of the receiver.
func newHostileWorld(t *testing.T) *world {
	w := newWorld(t)
	w.set("COLLECTORS__PROFILE=availability", "API__RATE_LIMIT_ENABLED=false", "LOGGING__LEVEL=DEBUG")
	org, err := json.Marshal(map[string]any{"id": fixture.OrgID, "name": hostileName, "api": map[string]bool{"enabled": true}})
	if err != nil {
		t.Fatal(err)
	}
	w.answer(orgPath, http.StatusOK, string(org))
	w.answer(orgPath+"/assurance/alerts", http.StatusInternalServerError, hostileName+"\x9b")
	w.answer("/write", http.StatusBadRequest, hostileName+"\x9b")
	return w
}

func TestNoCommandLetsForeignTextControlATerminal(t *testing.T) {
	for _, kind := range []string{"xterm", "dumb"} {
		t.Run(kind, func(t *testing.T) {
			w := newHostileWorld(t)
			t.Setenv("TERM", kind)
			check := func(line string) {
				screen := w.onTerminal(line)
				wantText(t, screen, "Café")
				for _, r := range ourSequences.ReplaceAllString(screen, "$1") {
					if r != '\n' && unicode.In(r, unicode.Cc, unicode.Cf) {
						t.Errorf("%s sent the terminal %U", line, r)
						return
					}
				}
			}
			check("run --once")
			check("demo --api $URL --for 1m --state s --metrics $TTY")
			w.set("REMOTE_WRITE__URL=$URL/write")
			for _, line := range []string{
				"run --once", "check", "check --json", "plan", "demo --api $URL --for 1m --send",
				"status --state s", "status --state s --json", "status --state s --all", "status --state s --all --json",
			} {
				check(line)
			}
		})
	}
}

func TestATerminalKeepsOurColoursAndValidJSON(t *testing.T) {
	w := newHostileWorld(t)
	t.Setenv("TERM", "xterm")
	t.Setenv("NO_COLOR", "")
	wantText(t, w.onTerminal("check"), "\x1b[32mok \x1b[0m settings")

	w.onTerminal("demo --api $URL --for 1m --state s")
	document, _, _ := strings.Cut(w.onTerminal("status --state s --json"), "meraki-collector:")
	var summary struct {
		Name string `json:"name"`
	}
	err := json.Unmarshal([]byte(document), &summary)
	if err != nil || summary.Name != hostileName {
		t.Errorf("got the name %q: %v", summary.Name, err)
	}
}

func TestAFileGetsForeignTextExactly(t *testing.T) {
	w := newHostileWorld(t)
	file, err := os.Create("out.prom")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	root := newRoot()
	root.SetArgs([]string{"run", "--once"})
	root.SetOut(file)
	root.SetErr(io.Discard)
	execute(w.t.Context(), root)
	saved, err := os.ReadFile("out.prom")
	if err != nil || !strings.Contains(string(saved), `"`+hostileName+`"`) {
		t.Errorf("the name is not in the file: %v", err)
	}
}
