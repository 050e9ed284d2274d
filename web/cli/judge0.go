package cli

import (
	"context"
	"fmt"
	"net"

	"gavel/web"
	"gavel/web/judge0/runs"
	"gavel/web/service"
)

// openJudge0 readies the service for the Judge0 API, and gives the site its further listener if one is set.
func openJudge0(ctx context.Context, svc *service.Service, site *web.Site, settings runs.Settings) (stop func(), err error) {
	if settings.Listen != "" {
		if site.Judge0, err = new(net.ListenConfig).Listen(ctx, "tcp", settings.Listen); err != nil {
			return nil, fmt.Errorf("judge0.listen: %w", err)
		}
		fmt.Println("The Judge0 API is also at", web.Site{TLS: site.TLS}.URL(site.Judge0.Addr()))
	}
	return svc.OpenRuns(settings)
}
