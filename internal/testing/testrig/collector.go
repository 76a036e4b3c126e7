package testrig

// StartListening runs the command line's `run --listen` on loopback, in a folder and with no variables but env.
func StartListening(t T, program, dir string, env ...string) *Server {
	t.Helper()
	addr := freeAddrs(t, 1)[0]
	return serveIn(t, dir, addr, "/health", env, program, "run", "--listen", addr)
}
