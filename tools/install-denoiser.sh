#!/bin/sh
# Installs Open Image Denoise from conda-forge into the named folder, where Talbot looks for it. Debian 12 has no
# package of it. Everything but denoising works without it, so this never fails, and tries only once.
prefix=$PWD/$1
if [ -d "$prefix/lib" ] || [ -e "$prefix.failed" ] || [ -n "$TALBOT_OIDN" ]; then exit 0; fi

for client in micromamba mamba conda; do
    command -v $client >/dev/null || continue
    echo "Installing Open Image Denoise with $client"
    mkdir -p "$(dirname "$prefix")"
    $client create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge 'openimagedenoise>=2,<3' &&
        exit 0
    touch "$prefix.failed"
    echo "Carrying on without --denoise. To try again, remove $prefix.failed"
    exit 0
done
echo "No conda client was found, so --denoise will need Open Image Denoise 2 from elsewhere."
