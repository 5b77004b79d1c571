library(testthat)
library(rashomonDALEX)

test_check("rashomonDALEX")
