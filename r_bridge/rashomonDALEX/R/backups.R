# A set's models live in Python, and saveRDS has no hook. So each set carries a backup: the files
# of rashomon_save, in an environment that its copies and with_epsilon share.

adopt_set <- function(rset, backup = NULL) {
  guard <- new.env(parent = emptyenv())
  hold(guard, rset$key)
  rset$key <- NULL
  attr(rset, "guard") <- guard
  guard$backup <- backup %||% backup_of_set(rset)
  rset
}

# Python frees a set's models once R has collected every copy of it.
hold <- function(guard, key) {
  guard$key <- key
  bridge$held_sets <- c(bridge$held_sets, key)
  reg.finalizer(guard, drop_set)
}

# A finalizer may run in the middle of a call, so it only leaves word for the next one.
drop_set <- function(guard) bridge$dropped_sets <- c(bridge$dropped_sets, guard$key)

backup_in <- function(rset) attr(rset, "guard")$backup

# A failure here must not cost the user a set that works. It is reported when the backup is needed.
backup_of_set <- function(rset) {
  folder <- tempfile("rashomon")
  on.exit(unlink(folder, recursive = TRUE))
  tryCatch(
    backup_of_folder(suppressWarnings(rashomon_save(rset, folder)), trust = TRUE),
    rashomon_error = function(error) as.environment(list(failure = conditionMessage(error)))
  )
}

backup_of_folder <- function(folder, trust) {
  names <- call_python(NULL, "saved_files", list(folder))
  files <- lapply(file.path(folder, names), function(file) readBin(file, "raw", file.size(file)))
  as.environment(list(files = stats::setNames(files, names), trust = trust))
}

rebuild_set <- function(rset) {
  backup <- backup_in(rset)
  if (is.null(backup$files)) {
    fail(
      "This set's models are gone, as they could not be stored in it. ",
      backup$failure %||% "It is from an older version. Make the set again."
    )
  }
  # Models are read when a verb needs them, so the folder stays until the session ends.
  folder <- file.path(tempdir(), paste0("rashomon-", rlang::hash(backup$files[[1]])))
  for (name in names(backup$files)) {
    dir.create(dirname(file.path(folder, name)), recursive = TRUE, showWarnings = FALSE)
    writeBin(backup$files[[name]], file.path(folder, name))
  }
  loaded <- call_python(NULL, "load", list(folder, trust = backup$trust), backup)
  epsilon <- if (isTRUE(rset$info$epsilon_is_auto)) "auto" else rset$epsilon
  rebuilt <- attr(with_epsilon(loaded, epsilon, rset$info$epsilon_type), "guard")
  key <- rebuilt$key
  rebuilt$key <- NULL # so that only the new holder drops it
  hold(attr(rset, "guard"), key)
}
