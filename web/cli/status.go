package cli

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	"gavel/store"
	"gavel/systemd"
	"gavel/systemd/config"
	"gavel/web/service"
)

// Status is the command that says where the running server is.
type Status struct {
	DataFlag `embed:""`
}

// Run prints the server's address, and its set-up link while there is one.
func (c Status) Run(ctx context.Context, file config.File, loaded config.Settings) error {
	settings, err := c.override(loaded)
	if err != nil {
		return err
	}
	server, err := findServer(ctx, settings.Server.Data)
	if err != nil {
		return err
	}
	if server == nil && isJoined(ctx, settings.Server.Data) {
		fmt.Printf("gavel is running as a joined node; its home node shows its state\nIts data is in %s\n", settings.Server.Data)
		return nil
	}
	if server == nil {
		advice := "start one with gavel serve"
		if unit, installed := systemd.ServiceFor(file.Path()); installed {
			advice = "start it with `" + unit.Command("systemctl", "start gavel") + "`, or ask gavel doctor why it fails"
		} else if _, installed := systemd.ServiceFor(systemd.SystemConfig); installed {
			advice = "for the system's service, run sudo gavel status"
		}
		return fmt.Errorf("no server runs on %s; %s", settings.Server.Data, advice)
	}
	var status service.About
	if err := server.exchange(ctx, http.MethodGet, "/status", nil, &status); err != nil {
		return err
	}
	fmt.Printf("gavel %s is serving at %s\nIts data is in %s\n", status.Version, status.URL, settings.Server.Data)
	roots := byAddress(status.URL)
	if status.SetUpPath != "" {
		fmt.Println("Choose the admin's password at " + status.URL + status.SetUpPath)
	}
	for _, root := range roots {
		fmt.Println("  or, by address, at " + root + status.SetUpPath)
	}
	return nil
}

// isJoined reports whether a joined node runs on a data folder.
func isJoined(ctx context.Context, data string) bool {
	node, _ := findServer(ctx, filepath.Join(data, joinedFolder))
	return node != nil
}

// Greet is Status for a server that has just been installed, which cannot see the installer's environment.
func Greet(ctx context.Context, file config.File, loaded config.Settings) error {
	settings, err := DataFlag{}.override(loaded)
	if err != nil {
		return err
	}
	if password := os.Getenv(adminPasswordVariable); password != "" && !isJoined(ctx, settings.Server.Data) {
		server := &localServer{settings.Server.Data}
		var status service.About
		err := server.exchange(ctx, http.MethodGet, "/status", nil, &status)
		if status.SetUpPath != "" {
			admin := map[string]any{"name": service.AdminName, "password": password, "role": store.Admin}
			err = server.exchange(ctx, http.MethodPost, "/users", admin, new(any))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", adminPasswordVariable, err)
		}
	}
	return Status{}.Run(ctx, file, loaded)
}

// byAddress repeats a URL that names this machine with each of its addresses, since a room may not know its name.
func byAddress(root string) (roots []string) {
	parsed, err := url.Parse(root)
	if name, _ := os.Hostname(); err != nil || parsed.Hostname() != name {
		return nil
	}
	addresses, _ := net.InterfaceAddrs() // The name serves without them.
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && network.IP.To4() != nil && network.IP.IsGlobalUnicast() {
			parsed.Host = net.JoinHostPort(network.IP.String(), parsed.Port())
			roots = append(roots, parsed.String())
		}
	}
	return roots
}
