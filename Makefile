# A front for CMake. On Debian and its kin, each target first installs the packages that it lacks.
BUILD ?= build
CMAKE_FLAGS ?=
CTEST_FLAGS ?= --label-exclude slow

# Clang 19 if it is there; else the newest that is; else 19, to be installed.
CLANG_VERSION ?= $(firstword $(foreach v,19 25 24 23 22 21 20,$(if $(shell command -v clang-$(v)),$(v))) 19)
CLANG := $(if $(shell command -v apt-get || command -v clang-$(CLANG_VERSION)),-$(CLANG_VERSION))
ifeq ($(findstring clang,$(CC)),)
CC := clang$(CLANG)
CXX := clang++$(CLANG)
endif
export CC CXX

BUILD_PACKAGES := clang-$(CLANG_VERSION) llvm-$(CLANG_VERSION) cmake ninja-build pkg-config glslc \
	libcmocka-dev libdeflate-dev libdraco-dev libembree-dev libexpat1-dev libfast-float-dev libjansson-dev \
	libjpeg-dev libkissfft-dev libmeshoptimizer-dev libopenexr-dev libspng-dev libstb-dev libvulkan-dev libvulkan-volk-dev \
	libwebp-dev nettle-dev zlib1g-dev
TEST_PACKAGES := mesa-vulkan-drivers python3 spirv-cross vulkan-validationlayers

.PHONY: all demo test install clean packages configure denoiser

all: configure denoiser
	cmake --build $(BUILD) --target talbot talbot_shared

# Without the denoiser, fewer pixels and a clamp keep the picture clean.
demo: all
	@if $(BUILD)/talbot devices --json | grep -q '"denoiser": true'; \
	then options=--denoise; else options="--size 960x540 --clamp 8"; fi; \
	set -x; $(BUILD)/talbot render demo --time 40 $$options

test: PACKAGES += $(TEST_PACKAGES)
test: configure denoiser
	cmake --build $(BUILD)
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error -j "$$(getconf _NPROCESSORS_ONLN)" $(CTEST_FLAGS)

install: all
	cmake --install $(BUILD)

clean:
	rm -rf $(BUILD)

packages:
	@sh tools/install-packages.sh $(BUILD_PACKAGES) $(PACKAGES)

# Runs each time, since a package that was just installed may enable more tests.
configure: packages
	cmake -G Ninja -B $(BUILD) --log-level=WARNING $(CMAKE_FLAGS)

denoiser:
	@sh tools/install-denoiser.sh build/oidn
