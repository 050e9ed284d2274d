package cli

import (
	"context"
	"fmt"
	"net"

	"gavel/web"
	"gavel/web/judge0/runs"
)

// listenForJudge0 gives the site its further listener, if one is set.
func listenForJudge0(ctx context.Context, site *web.Site, settings runs.Settings) (err error) {
	if settings.Listen != "" {
		if site.Judge0, err = new(net.ListenConfig).Listen(ctx, "tcp", settings.Listen); err != nil {
			return fmt.Errorf("judge0.listen: %w", err)
		}
		fmt.Println("The Judge0 API is also at", web.Site{TLS: site.TLS}.URL(site.Judge0.Addr()))
	}
	return nil
}
