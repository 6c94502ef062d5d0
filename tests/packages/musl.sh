# shellcheck shell=bash
# A Python and a JavaScript runtime that are linked to Debian's musl, kept in the tools' cache.
# Neither Debian nor conda-forge has one ready.
# shellcheck disable=SC2034 # `run-musl` uses the results.

# shellcheck source=.ci/tools
source .ci/tools

# Builds Debian 12's source of CPython, unoptimised. It has no zlib, and so no pip.
# Its threads get more stack than musl's 128 KB, in which it cannot even import json.
use_musl_python() {
    local root=$cache/musl-python
    debian_packages musl-tools make xz-utils
    [[ -x $root/bin/python3 ]] || (
        rm -rf "$root"
        mkdir -p "$root"/{sources,lists/partial,build}
        cd "$root" || exit
        sed 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >sources/debian.sources
        apt=(apt-get --quiet -o "Dir::Etc::SourceParts=$root/sources" -o Dir::Etc::SourceList=/dev/null
            -o "Dir::State::Lists=$root/lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=)
        "${apt[@]}" update
        "${apt[@]}" source --download-only python3.11/bookworm
        tar -xf ./*.orig.tar.?z -C build --strip-components 1
        cd build || exit
        # musl-gcc calls itself a compiler for glibc, which configure takes for its own fault.
        sed -i '/print-multiarch/d' configure
        ./configure --quiet --build "$(uname -m)-linux-musl" CC=musl-gcc OPT=-O0 PKG_CONFIG=false \
            LDFLAGS=-Wl,-z,stack-size=2097152 --prefix "$root" --without-ensurepip --disable-test-modules
        # setup.py would build these with glibc's headers, so they are built in.
        modules='_contextvars|_csv|_multiprocessing|_opcode|_posixsubprocess|_random|_sha512|_socket|_struct'
        sed -nE "s/^#(($modules|array|binascii|fcntl|math|select) )/\\1/p" Modules/Setup >Modules/Setup.local
        make --silent Makefile
        make --silent --jobs "$(nproc)" install COMPILEALL_OPTS=-h >make.log 2>&1 || { tail make.log; exit 1; }
        rm -rf "$root"/{sources,lists,build} "$root"/python3*
    )
    musl_python=$root/bin/python3
}

# Bun's own musl build, with the few functions that it wants from Debian's C++ library.
use_musl_bun() {
    local root=$cache/musl-bun-1.5.0 glibc_extras=$PWD/tests/packages/glibc-extras.c wanted
    debian_packages binutils g++ musl-tools
    [[ -e $root/libstdc++.so.6 ]] || (
        mkdir -p "$root"
        cd "$root" || exit
        npm pack --silent "@oven/bun-linux-$(uname -m | sed s/x86_64/x64/)-musl@1.5.0"
        tar -xzf ./*.tgz --strip-components 2 package/bin/bun
        mapfile -t wanted < <(nm --dynamic --undefined-only --just-symbols bun | sed -nE 's/^(_Z|__cxa_|__once_)/-Wl,-u,&/p')
        musl-gcc -shared -fPIC "${wanted[@]}" "$glibc_extras" "$(g++ -print-file-name=libstdc++.a)" -o libstdc++.so.6
    )
    musl_bun=(/usr/bin/env "LD_LIBRARY_PATH=$root" "$root/bun")
}
