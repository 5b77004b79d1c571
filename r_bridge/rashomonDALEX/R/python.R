# The Python side, when R is the host. It is on no package index, so it is never
# asked for by name alone: it comes from where this package came from.

PYTHON_VERSION <- "3.14" # as in .python-version

read_python_source <- function(root) {
  project <- file.path(root, "pyproject.toml")
  if (!file.exists(project) || !'name = "rashomon-dalex"' %in% readLines(project, warn = FALSE)) {
    return(NULL)
  }
  core <- list.files(file.path(root, "rashomon_dalex"), recursive = TRUE)
  files <- c(
    "pyproject.toml", "README.md", "LICENSE",
    file.path("rashomon_dalex", core[!grepl("__pycache__", core, fixed = TRUE)]),
    file.path("r_bridge", list.files(file.path(root, "r_bridge"), "[.]py$"))
  )
  read <- function(path) readBin(path, "raw", file.size(path))
  structure(lapply(file.path(root, files), read), names = files)
}

# Evaluated during installation, when the working directory is the package's own. tools/python
# holds links to the source, which become copies in a tarball. Git on Windows makes no links.
bundled_source <- read_python_source(file.path("tools", "python")) %||%
  read_python_source(file.path("..", ".."))

unpack_source <- function(files) {
  cache <- tools::R_user_dir("rashomonDALEX", "cache")
  folder <- file.path(cache, rlang::hash(files))
  if (!dir.exists(folder)) {
    draft <- tempfile("draft", cache)
    on.exit(unlink(draft, recursive = TRUE))
    for (name in names(files)) {
      dir.create(dirname(file.path(draft, name)), recursive = TRUE, showWarnings = FALSE)
      writeBin(files[[name]], file.path(draft, name))
    }
    file.rename(draft, folder)
  }
  folder
}

file_url <- function(path) {
  path <- sub("^/*", "/", normalizePath(path, winslash = "/"))
  paste0("file://", gsub("%2F", "/", utils::URLencode(path, reserved = TRUE, repeated = TRUE)))
}

# remotes and pak install from a copy without the Python code, but record its origin.
recorded_origin <- function(description) {
  type <- description$RemoteType %||% "none"
  url <- description$RemoteUrl %||% sub("^local::", "", description$RemotePkgRef %||% "")
  if (type == "local") {
    files <- read_python_source(file.path(url, "..", ".."))
    return(if (!is.null(files)) file_url(unpack_source(files)))
  }
  if (type %in% c("github", "gitlab")) {
    host <- sub("^api[.]", "", sub("/.*", "", description$RemoteHost))
    url <- sprintf("https://%s/%s/%s", host, description$RemoteUsername, description$RemoteRepo)
  } else if (!type %in% c("git", "xgit", "git2r")) {
    return(NULL)
  }
  if (dir.exists(url)) url <- file_url(url)
  if (!grepl("://", url, fixed = TRUE)) url <- paste0("ssh://", sub(":", "/", url, fixed = TRUE))
  paste0("git+", url, "@", description$RemoteSha)
}

python_requirement <- function() {
  origin <- if (is.null(bundled_source)) {
    recorded_origin(utils::packageDescription("rashomonDALEX"))
  } else {
    file_url(unpack_source(bundled_source))
  }
  if (!is.null(origin)) paste("rashomon-dalex @", origin)
}

set_up_python <- function(requirement) {
  done <- file.path(tools::R_user_dir("rashomonDALEX", "cache"), "set-up", rlang::hash(requirement))
  if (!file.exists(done)) announce_download()
  reticulate::py_require(requirement, python_version = PYTHON_VERSION)
  # reticulate would otherwise prefer an active virtual environment, or a project in this folder.
  Sys.setenv(RETICULATE_PYTHON = "managed")
  is_ready <- tryCatch(reticulate::py_available(initialize = TRUE), finally = {
    Sys.unsetenv("RETICULATE_PYTHON")
  })
  if (!is_ready) use_own_environment(requirement)
  if (reticulate::py_module_available("rashomon_dalex")) {
    dir.create(dirname(done), recursive = TRUE, showWarnings = FALSE)
    file.create(done)
  }
}

announce_download <- function(ask = interactive()) {
  message(
    "rashomonDALEX needs Python, Java and their libraries. It will download them now, once: ",
    "about 1.4 GB on disk, in a few minutes. To use a Python of your own, set RETICULATE_PYTHON."
  )
  if (ask && !isTRUE(utils::askYesNo("Download them?"))) {
    fail("Nothing was downloaded. Call again to be asked again.", type = "ImportError")
  }
}

# reticulate downloads uv and a Python, which closed networks refuse; pip often has a mirror.
use_own_environment <- function(requirement) {
  folder <- file.path(tools::R_user_dir("rashomonDALEX", "cache"), "env", rlang::hash(requirement))
  python <- file.path(folder, if (.Platform$OS.type == "windows") "Scripts" else "bin", "python")
  if (!file.exists(file.path(folder, "complete"))) {
    check <- sprintf("import sys; assert sys.version.startswith('%s.')", PYTHON_VERSION)
    fits <- function(path) run_python(path, "-c", check, stderr = FALSE)
    starter <- Find(fits, Filter(nzchar, Sys.which(paste0("python", c(PYTHON_VERSION, "3", "")))))
    if (is.null(starter)) return()
    message("reticulate could not set up Python. Installing with pip into ", folder)
    is_done <- run_python(starter, "-m", "venv", folder) &&
      run_python(python, "-m", "pip", "install", requirement)
    if (!is_done) fail("pip could not install ", requirement, ".", type = "ImportError")
    file.create(file.path(folder, "complete"))
  }
  Sys.setenv(RETICULATE_PYTHON = python)
}

run_python <- function(python, ..., stderr = "") {
  system2(python, shQuote(c(...)), stderr = stderr) == 0
}

reticulate_transport <- function() {
  is_chosen <- nzchar(Sys.getenv("RETICULATE_PYTHON")) ||
    (reticulate::py_available() && reticulate::py_module_available("rashomon_dalex"))
  if (!is_chosen && !is.null(needed <- python_requirement())) set_up_python(needed)
  server <- tryCatch(reticulate::import("r_bridge.server"), error = function(error) {
    fail(
      "Python could not load rashomon_dalex: ", conditionMessage(error), "\n",
      "Install it in the Python that reticulate uses, with pip install \"",
      python_requirement() %||% "PATH/TO/THE/CLONE", "\", or restart R with ",
      "RETICULATE_PYTHON set to a Python that has it.",
      type = "ImportError"
    )
  })
  server$serve
}
