"""The few calls of a Playwright page that the shared tests use, for a stock Firefox.

Playwright drives only its own build of Firefox, so this speaks Mozilla's Marionette.
"""

import gc
import shutil

from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette


class Firefox:
    def __init__(self, folder):
        binary = shutil.which("firefox-esr") or shutil.which("firefox")
        assert binary, "these tests need firefox-esr or firefox on PATH"
        self.downloads = folder
        self.driver = Marionette(
            bin=binary,
            port=0,
            headless=True,
            gecko_log=str(folder / "gecko.log"),
            prefs={
                "browser.download.folderList": 2,
                "browser.download.dir": str(folder),
                "browser.download.alwaysOpenPanel": False,
            },
        )
        self.driver.start_session()
        self.driver.set_window_rect(width=1366, height=900)

    def close(self):
        self.driver.quit()
        self.driver.cleanup()
        # Its profile removes itself when collected, which fails once Python is exiting.
        del self.driver
        gc.collect()

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    @property
    def url(self):
        return self.driver.get_url()

    def goto(self, url):
        self.driver.navigate(url)

    def reload(self):
        self.driver.refresh()

    def go_back(self):
        self.driver.go_back()

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def click(self, selector):
        element = self.find(selector)
        self.driver.execute_script(
            "arguments[0].scrollIntoView({block: 'center'})", [element]
        )
        element.click()

    def fill(self, selector, text):
        self.find(selector).send_keys(text)

    def press(self, selector, key):
        self.find(selector).send_keys({"Space": " "}.get(key, key))

    def select_option(self, selector, value):
        self.find(f"{selector} option[value='{value}']").click()

    def input_value(self, selector):
        return self.find(selector).get_property("value")

    def text_content(self, selector):
        return self.find(selector).get_property("textContent")

    def download(self, selector):
        """Clicks, and returns the file once it is whole."""
        for old in self.downloads.glob("*.csv"):
            old.unlink()
        self.click(selector)

        def whole(_):
            files = self.downloads.glob("*.csv")
            return next((file for file in files if file.stat().st_size), None)

        return Wait(self.driver, timeout=20).until(whole)
