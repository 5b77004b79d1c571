# What `Rscript` gives a script, for the session that Python hosts.

run_script <- function(path, arguments) {
  leave <- function(save = "default", status = 0, runLast = TRUE) {
    invokeRestart("leave_script", status)
  }
  command_line <- function(trailingOnly = FALSE) {
    c(if (!trailingOnly) c("R", paste0("--file=", path), "--args"), arguments)
  }
  # R's own quit() would end Python too, before it has stopped H2O.
  stand_ins <- list(quit = leave, q = leave, commandArgs = command_line)
  get("attach", baseenv())(stand_ins, name = "rashomon_script", warn.conflicts = FALSE)
  before <- options(warn = 1)
  on.exit({
    options(before)
    grDevices::graphics.off()
    detach("rashomon_script")
  })
  withRestarts(
    tryCatch(
      {
        for (line in parse(path, encoding = "UTF-8", keep.source = FALSE)) {
          shown <- withVisible(eval(line, globalenv()))
          if (shown$visible) print(shown$value)
        }
        0
      },
      error = function(error) {
        message("Error: ", conditionMessage(error))
        1
      },
      interrupt = function(interrupt) 130
    ),
    leave_script = identity
  )
}
