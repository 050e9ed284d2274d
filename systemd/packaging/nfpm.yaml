# make dist runs nfpm in a folder that holds the binary, and the files that `gavel stage` wrote.
name: gavel
arch: ${ARCH}
version: ${VERSION}
section: education
maintainer: The gavel project <gavel@localhost>
description: |-
  online judge in one binary
  gavel judges programs for classes and contests, with its own pages, API,
  store and sandbox. It serves on port 8080.
umask: 0o022

contents:
  - {src: gavel, dst: /usr/bin/gavel}
  - {src: etc/gavel/gavel.toml, dst: /etc/gavel/gavel.toml, type: config|noreplace}
  - {src: usr/lib/systemd/system/gavel.service, dst: /usr/lib/systemd/system/gavel.service}
  - {src: usr/share/man/man1/gavel.1.gz, dst: /usr/share/man/man1/gavel.1.gz}
  - {src: usr/share/bash-completion/completions/gavel, dst: /usr/share/bash-completion/completions/gavel}
  - {src: usr/share/fish/vendor_completions.d/gavel.fish, dst: /usr/share/fish/vendor_completions.d/gavel.fish}
  - {src: usr/share/zsh/site-functions/_gavel, dst: /usr/share/zsh/vendor-completions/_gavel, packager: deb}
  - {src: usr/share/zsh/site-functions/_gavel, dst: /usr/share/zsh/site-functions/_gavel, packager: rpm}

scripts:
  preremove: scripts/preremove
  postinstall: scripts/postinstall
  postremove: scripts/postremove

overrides:
  deb:
    depends: [passwd]
    recommends: [g++, gcc, libc6-dev, binutils-gold, python3, default-jdk-headless]
    suggests: [pypy3, golang-go, rustc, nodejs, kotlin, fp-compiler]
  rpm:
    depends: [/usr/sbin/useradd]
    recommends: [gcc-c++, glibc-static, libstdc++-static, binutils-gold, python3, java-devel]
    suggests: [pypy3, golang, rust, nodejs, fpc]

deb:
  triggers:
    interest_noawait: [gavel-start]
rpm:
  scripts:
    posttrans: scripts/posttrans
