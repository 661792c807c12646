"""Starts Chromium for the tests that look at a page."""
import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service


def start_chromium(folder, *more_flags):
    """A browser with no window and no traffic of its own, whose profile is in `folder`."""
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or "chromium"
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
             "disable-background-networking", "disable-component-update",
             f"user-data-dir={folder}/profile", *more_flags]
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument("--" + flag)
    options.ignore_local_proxy_environment_variables()
    driver = Service(shutil.which("chromedriver") or "chromedriver")
    return webdriver.Chrome(service=driver, options=options)
