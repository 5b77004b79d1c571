# Writes the files beside it, so that the reader is tested on the work of other software.
# Run it in this folder: Rscript make.R
library(haven)

survey <- function(answer, age) {
  data.frame(
    answer = answer,
    age = age,
    ends = labelled(c(1, 2, 3, 5), c(never = 1, always = 5)),
    weight = structure(c(70.25, NA, 0.1, 81), label = "Körpergewicht (kg)"),
    city = c("Köln", "NA", "", "01"),
    day = as.Date(c("2024-02-01", NA, "1959-12-31", "2024-03-15")),
    seen = as.POSIXct("2024-02-01 10:30:00", tz = "UTC") + c(0, 1, NA, 86400)
  )
}
answers <- c(no = 1, maybe = 2, yes = 5)
spss <- survey(
  labelled_spss(c(5, 1, 99, 2), c(answers, refused = 99), na_values = 99, label = "Do you agree?"),
  labelled_spss(c(34, -8, 51, -1), c(unknown = -8), na_range = c(-9, -1), label = "Age")
)
tagged <- survey(
  labelled(c(5, 1, tagged_na("a"), 2), c(answers, refused = tagged_na("a")), "Do you agree?"),
  labelled(c(34, tagged_na("b"), 51, NA), c(unknown = tagged_na("b")), "Age")
)
write_sav(spss, "survey.sav")
write_sav(spss, "survey.zsav", compress = "zsav")
write_dta(tagged, "survey.dta")
write_xpt(zap_labels(spss), "survey.xpt")
suppressWarnings(write_sas(zap_labels(spss), "survey.sas7bdat"))
saveRDS(tibble::as_tibble(spss), "survey.rds")
save(tagged, answers, file = "survey.RData", compress = "xz")

codes <- data.frame(
  twice = labelled(c(1L, 2L, 3L, NA), c(other = 1L, other = 2L, "3" = 3L)),
  sex = labelled_spss(c("m", "f", "x", "f"), c(woman = "f", man = "m", none = "x"), "x"),
  income = labelled(c(10, 20, -9, 30), c(refused = -9)),
  spell = hms::hms(c(60, 3600, 30 * 3600, NA))
)
write_sav(codes, "codes.sav")
saveRDS(codes, "codes.rds", compress = FALSE)

types <- data.frame(
  count = 1:3,
  falling = 3:1,
  some = c(1L, NA, 3L),
  flag = c(TRUE, FALSE, TRUE),
  unsure = c(TRUE, NA, FALSE),
  size = factor(c("low", NA, "high"), c("low", "mid", "high"), ordered = TRUE),
  kind = addNA(factor(c("b", NA, "a"), c("b", "a"))),
  text = c(iconv("Köln", "UTF-8", "latin1"), NA, "NA"),
  digits = as.character(c(1e5, NA, 2.5)),
  code = as.character(c(100000L, NA, 7L)),
  scaled = scale(c(1, 2, 3)),
  long = bit64::as.integer64(c(5, NA, -7)),
  local = as.POSIXct("2024-07-01 12:00:00", tz = "America/New_York") + 0:2,
  row.names = c("a", "b", "c")
)
saveRDS(types, "types.rds", compress = "bzip2", version = 3)

nested <- data.frame(x = 1:2, parts = I(list(1, 2:3)))
censored <- data.frame(x = 1:2, outcome = survival::Surv(c(3, 4), c(1, 0)))
twins <- data.frame(x = 1:2, x = 3:4, check.names = FALSE)
plain <- data.frame(x = 1:2, y = c(0.5, 1))
model <- lm(y ~ x, plain)
save(nested, censored, twins, plain, model, file = "several.rda", version = 2)
saveRDS(as.matrix(plain), "matrix.rds")
