"""Headless Chromium, driven with real clicks and keys."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

QUIET = "disable-background-networking disable-component-update disable-sync disable-quic"


class Browser:
    def __init__(self):
        if not (program := shutil.which("chromedriver")):
            pytest.skip("no chromedriver: packaging/start.py test installs it on Debian")
        options = webdriver.ChromeOptions()
        as_root = ["no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        for flag in ["headless", "disable-gpu", "mute-audio", *QUIET.split(), *as_root]:
            options.add_argument(f"--{flag}")
        self.driver = webdriver.Chrome(options, webdriver.ChromeService(program))

    def open(self, path, width=1280, height=800, scheme="light"):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        self.driver.get(path.as_uri())
        self.wait_until(self.find("#page").is_displayed)

    def wait_until(self, condition):
        WebDriverWait(self.driver, 60, 0.05).until(lambda _: condition())

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def text(self, selector):
        return self.find(selector).text

    def texts(self, selector):
        return self.value(
            "[...document.querySelectorAll(arguments[0])].map(each => each.textContent)", selector
        )

    def value(self, expression, *arguments):
        return self.driver.execute_script(f"return {expression}", *arguments)

    def click(self, text):
        self.driver.find_element("xpath", f"//button[.='{text}']").click()

    def click_at(self, selector, x, y):
        """At pixels from an element's top left corner."""
        element = self.find(selector)
        x, y = x - element.size["width"] / 2, y - element.size["height"] / 2
        actions = webdriver.ActionChains(self.driver, duration=0)
        actions.move_to_element_with_offset(element, round(x), round(y)).click().perform()

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def complaints(self):
        """Script errors, and requests that the page's policy refused."""
        return [line["message"] for line in self.driver.get_log("browser")]
