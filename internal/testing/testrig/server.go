package testrig

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// Server is a program that answers HTTP on loopback.
type Server struct {
	URL string

	t         T
	argv      []string
	env       []string
	dir       string
	readyPath string // a path that answers below 500 once the program is serving
	cmd       *exec.Cmd
	exited    chan struct{}
}

// serve starts argv in a folder of its own. It inherits none of our
// environment but PATH, so no real credential or proxy setting can reach it.
func serve(t T, addr, readyPath string, env []string, argv ...string) *Server {
	t.Helper()
	return serveIn(t, t.TempDir(), addr, readyPath, env, argv...)
}

func serveIn(t T, dir, addr, readyPath string, env []string, argv ...string) *Server {
	t.Helper()
	s := &Server{
		URL: "http://" + addr, t: t, argv: argv, dir: dir, readyPath: readyPath,
		env: append([]string{"PATH=" + os.Getenv("PATH")}, env...),
	}
	t.Cleanup(s.Stop)
	s.Start()
	return s
}

// Start runs a stopped server again, on the same port and with the same files.
func (s *Server) Start() {
	s.t.Helper()
	log, err := os.OpenFile(filepath.Join(s.dir, "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	check(s.t, err)
	defer log.Close()

	cmd := exec.Command(s.argv[0], s.argv[1:]...)
	exited := make(chan struct{})
	cmd.Dir = s.dir
	cmd.Env = s.env
	cmd.Stdout = log
	cmd.Stderr = log
	dieWithParent(cmd)
	check(s.t, cmd.Start())
	s.cmd = cmd
	s.exited = exited
	go func() {
		_ = cmd.Wait() // being killed is the usual end
		close(exited)
	}()
	s.waitUntilServing()
}

func (s *Server) waitUntilServing() {
	s.t.Helper()
	deadline := time.After(time.Minute)
	for !s.serving() {
		select {
		case <-s.exited:
			s.t.Fatalf("%s exited while starting:\n%s", s.argv[0], s.Log())
		case <-deadline:
			s.t.Fatalf("%s did not start in a minute:\n%s", s.argv[0], s.Log())
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Stop kills the server, if it is running, and waits for it to end.
func (s *Server) Stop() {
	if s.cmd != nil {
		_ = s.cmd.Process.Kill() // it may have exited by itself
		<-s.exited
		s.cmd = nil
	}
}

// Log returns all that the server has printed.
func (s *Server) Log() string {
	data, err := os.ReadFile(filepath.Join(s.dir, "log"))
	if err != nil {
		return err.Error()
	}
	return string(data)
}

func (s *Server) serving() bool {
	resp, err := (&http.Client{Timeout: time.Second}).Get(s.URL + s.readyPath)
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	return resp.StatusCode < 500
}

// freeAddrs returns n different loopback addresses that were free a moment ago.
func freeAddrs(t T, n int) []string {
	t.Helper()
	addrs := make([]string, n)
	for i := range addrs {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		defer l.Close()
		addrs[i] = l.Addr().String()
	}
	return addrs
}
